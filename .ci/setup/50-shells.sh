need zsh zsh
