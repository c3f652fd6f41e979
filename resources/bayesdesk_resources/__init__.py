"""The icon and examples that ship with BayesDesk."""
