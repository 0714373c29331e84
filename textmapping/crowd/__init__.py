"""The campaign tasks in which contributors label the mentions of stories."""
