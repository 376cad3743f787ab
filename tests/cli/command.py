from click.testing import CliRunner

from outlier_widget.cli import main


def run(*arguments):
    return CliRunner().invoke(main, ["screen", *arguments], catch_exceptions=False)
