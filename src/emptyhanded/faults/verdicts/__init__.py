"""Judge what a tool returned after a failure: does it admit it, or claim absence?"""
