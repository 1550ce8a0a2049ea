"""The agents and their models: the only place that knows LangChain.

`toolbox` and `models` load it late, so that a slash command never does.
"""
