import click

move = click.Command("move")
