-- Neovim 0.11 or later. Install python-lsp-server beside emptyhanded, and start Neovim with that
-- environment active. Any other client of that server takes the same settings.
vim.lsp.config("pylsp", {
  cmd = { "pylsp" },
  filetypes = { "python" },
  root_markers = { "pyproject.toml", ".git" },
  settings = {
    pylsp = {
      configurationSources = { "flake8" },
      plugins = {
        flake8 = { enabled = true },
        mccabe = { enabled = false },
        pycodestyle = { enabled = false },
        pyflakes = { enabled = false },
      },
    },
  },
})
vim.lsp.enable("pylsp")
