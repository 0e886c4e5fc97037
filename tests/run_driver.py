"""Runs one driver for ctest: run_driver.py FOLDER/test_NAME.py.

A driver in which nothing ran exits with SKIPPED, where unittest would call it a success.
"""
import sys
import unittest

SKIPPED = 77  # SKIP_RETURN_CODE in CMakeLists.txt


class Result(unittest.TextTestResult):
    passed = False

    def addSuccess(self, test):
        super().addSuccess(test)
        self.passed = True

    def addSubTest(self, test, subtest, err):
        super().addSubTest(test, subtest, err)
        self.passed |= err is None


def main():
    runner = unittest.TextTestRunner(verbosity=2, resultclass=Result)
    result = unittest.main(module=None, testRunner=runner, exit=False).result
    for case, reason in result.skipped:
        print(f"[  SKIPPED ] {case.id()}: {reason}")
    if result.wasSuccessful() and (result.passed or result.skipped):
        return 0 if result.passed else SKIPPED
    return 1


if __name__ == "__main__":
    sys.exit(main())
