import click

train = click.Command("train")
