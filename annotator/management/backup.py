import click

backup = click.Command("backup")
