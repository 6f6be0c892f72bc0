"""The codemod: applying the rewrites of whole chains, in memory first."""
