@echo off
rem Sets everything up, then plays the demo. Arguments go to `glowtown demo`.
where /q py && goto launcher
python "%~dp0environment.py" demo %*
exit /b
:launcher
py -3 "%~dp0environment.py" demo %*
