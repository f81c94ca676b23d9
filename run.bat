@echo off
rem run [FLAGS]       open the game
rem run gamepad       open the game, with gamepads from now on
rem run lab COMMAND   run tetris-lab
rem run python FILE   run a script of yours, with Gymnasium at hand
rem run test [FLAGS]  run the tests
rem run build         build the app, which runs without Python, in dist
rem Each first installs whatever is missing.
setlocal
set "root=%~dp0"
set "venv=%root%.venv"
set "venv_python=%venv%\Scripts\python.exe"
set "extras="
if "%~1"=="lab" set "extras=[charts]"
if "%~1"=="python" set "extras=[gym]"
if "%~1"=="gamepad" set "extras=[gamepad]"
if "%~1"=="build" set "extras=[charts,gamepad,gym,build]"
if "%~1"=="test" set "extras=[charts,cluster,gamepad,gym,test,lint]"
rem PyQt5 has no wheel for ARM. An x64 Python runs there, and only sysconfig tells it from an ARM one.
set "check=import sys, sysconfig; sys.exit(sys.version_info < (3, 11) or sysconfig.get_platform() != 'win-amd64')"

if not exist "%venv_python%" goto find_python
"%venv_python%" -c "import pip; %check%" >nul 2>nul
if "%errorlevel%"=="0" goto install

:find_python
set "found="
if not "%PYTHON%"=="" call :try "%PYTHON%"
if not defined found call :try py -3
if not defined found call :try python
if not defined found call :try python3
if not defined found goto no_python
call %found% -m venv --clear "%venv%"
if not "%errorlevel%"=="0" goto failed

:install
"%venv_python%" "%root%scripts\install.py" "%extras%"
if not "%errorlevel%"=="0" goto failed

rem An empty entry would stand for the current folder.
if defined PYTHONPATH set "PYTHONPATH=;%PYTHONPATH%"
set "PYTHONPATH=%root%%PYTHONPATH%"
rem So that a bot's command can be tetris-lab.
set "PATH=%PATH%;%venv%\Scripts"
rem cmd.exe cannot drop the first word of its arguments without splitting the rest at commas, so Python does.
set "drop_word=import sys; del sys.argv[1]"
if "%~1"=="lab" goto lab
if "%~1"=="python" goto python
if "%~1"=="build" goto build
if "%~1"=="test" goto test
if "%~1"=="" goto game
if "%~1 %~2"=="gamepad " goto game
"%venv_python%" "%root%tetris_game.py" %*
exit /b %errorlevel%

:game
start "" "%venv%\Scripts\pythonw.exe" "%root%tetris_game.py"
exit /b 0

:lab
"%venv_python%" -P -c "%drop_word%; from tetris_lab.cli import main; main()" %*
exit /b %errorlevel%

:python
"%venv_python%" -c "import subprocess, sys; sys.exit(subprocess.call([sys.executable, *sys.argv[2:]]))" %*
exit /b %errorlevel%

:build
"%venv_python%" "%root%scripts\build_app.py" %2
exit /b %errorlevel%

:test
cd /d "%root%"
set "defaults="
if "%~2"=="" set "defaults=-n auto --maxprocesses 4 --dist worksteal"
"%venv_python%" -c "%drop_word%; import pytest; sys.exit(pytest.main())" %* %defaults%
exit /b %errorlevel%

:try
rem The Microsoft Store's stand-in for Python fails this too.
call %* -c "%check%" >nul 2>nul
if "%errorlevel%"=="0" set found=%*
exit /b 0

:no_python
echo Tetris AI needs an x64 Python, 3.11 or newer, and found none. On an ARM computer, it must be the x64 one as well. 1>&2
echo If typing python opens the Microsoft Store, Python is not installed yet. 1>&2
echo Install it from https://www.python.org/downloads/ or name it: set PYTHON=C:\path\to\python.exe 1>&2

:failed
rem After a double click, the console would close before the message could be read.
if "%~1"=="" pause
exit /b 1
