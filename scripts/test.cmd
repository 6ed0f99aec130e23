@echo off
rem Sets everything up, then runs the checks and the tests that are named.
where /q py && goto launcher
python "%~dp0environment.py" test %*
exit /b
:launcher
py -3 "%~dp0environment.py" test %*
