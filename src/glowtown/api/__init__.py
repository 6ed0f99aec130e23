"""The public handles that scripts and programs use. They check arguments, and wrap state that `runtime` owns."""
