"""Where one number comes from: its rows, its procedure, its family of tests and its caveats."""

from reportgen.explain.account import Account, Part, account_of
from reportgen.explain.keys import matching_keys, no_such_key
from reportgen.explain.loading import Subject, subject_of

__all__ = ["Account", "Part", "Subject", "account_of", "matching_keys", "no_such_key", "subject_of"]
