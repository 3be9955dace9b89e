"""For the scripts that run in PyTorch's Python, which may have no pytest."""

import sys
import time


def refuses(said, call, *arguments, kind=ValueError):
    try:
        result = call(*arguments)
    except kind as error:
        assert said in str(error), error
    else:
        raise AssertionError(f"it gave {result}")


def run_checks(names, is_loud=True):
    """Calls each check_* in turn, or those that the command line names."""
    chosen = [word for word in sys.argv[1:] if word.startswith("check_")]
    for name, check in list(names.items()):
        if name.startswith("check_") and (name in chosen or not chosen):
            start = time.process_time()
            check()
            if is_loud:
                print(f"{name}: {time.process_time() - start:.1f} s", flush=True)
