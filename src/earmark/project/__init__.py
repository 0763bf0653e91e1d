"""The jobs that join audio, embedders, learning, the store and formats."""
