"""The pages that contributors see, and the tasks in which they write."""
