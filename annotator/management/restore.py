import click

restore = click.Command("restore")
