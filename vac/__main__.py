from vac.cli import main

main()
