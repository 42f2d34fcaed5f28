"""`python -m medrl` is the `medrl` command."""

from medrl.cli.app import main

if __name__ == "__main__":
    main()
