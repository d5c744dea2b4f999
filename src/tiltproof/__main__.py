from tiltproof.cli import main

main()
