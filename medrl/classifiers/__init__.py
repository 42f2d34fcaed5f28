"""scikit-learn estimators: the sufficient regression and those it is compared with."""
