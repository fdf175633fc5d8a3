"""What a name means in a project, worked out from pieces of source that are cached one by one."""
