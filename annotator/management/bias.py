import click

bias = click.Command("bias")
