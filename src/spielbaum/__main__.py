from spielbaum.cli import main

main()
