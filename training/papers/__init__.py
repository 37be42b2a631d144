"""The methods of Peyrard et al. and Walha et al., and a reproduction of their tables."""
