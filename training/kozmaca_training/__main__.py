from kozmaca_training.cli import main

main()
