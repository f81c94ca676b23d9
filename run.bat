@echo off
rem run [FLAGS]       open the game
rem run lab COMMAND   run tetris-lab
rem run test [FLAGS]  run the tests
rem Each first installs whatever is missing.
setlocal
set "root=%~dp0"
set "venv=%root%.venv"
set "venv_python=%venv%\Scripts\python.exe"
set "extras="
if "%~1"=="test" set "extras=[cluster,gym,test,lint]"
set "stamp=%venv%\installed"
if "%~1"=="test" set "stamp=%venv%\installed-for-tests"

if not exist "%venv_python%" goto find_python
"%venv_python%" -c "import pip" >nul 2>nul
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
rem The stamp holds this folder's name and pyproject.toml, as they were when the packages were installed.
set "prelude=import pathlib, sys; project, stamp = map(pathlib.Path, sys.argv[1:]); wanted = bytes(project) + project.read_bytes()"
"%venv_python%" -c "%prelude%; sys.exit(stamp.read_bytes() != wanted)" "%root%pyproject.toml" "%stamp%" 2>nul
if "%errorlevel%"=="0" goto act
echo Installing Python packages into .venv 1>&2
"%venv_python%" -m pip install --quiet --disable-pip-version-check --editable "%root:~0,-1%%extras%" 1>&2
if not "%errorlevel%"=="0" goto failed
"%venv_python%" -c "%prelude%; stamp.write_bytes(wanted); stamp.with_name('installed').write_bytes(wanted)" "%root%pyproject.toml" "%stamp%"

:act
rem So that a bot's command can be tetris-lab.
set "PATH=%PATH%;%venv%\Scripts"
rem cmd.exe cannot drop the first word of its arguments without splitting the rest at commas, so Python does.
set "drop_word=import sys; del sys.argv[1]"
if "%~1"=="lab" goto lab
if "%~1"=="test" goto test
if "%~1"=="" goto game
"%venv_python%" "%root%tetris_game.py" %*
exit /b %errorlevel%

:game
rem The game has no console to show a broken installation in, so it is tried here first.
"%venv_python%" -P -c "import tetris_game"
if not "%errorlevel%"=="0" goto failed
start "" "%venv%\Scripts\tetris-ai.exe"
exit /b 0

:lab
"%venv_python%" -P -c "%drop_word%; from tetris_lab.cli import main; main()" %*
exit /b %errorlevel%

:test
cd /d "%root%"
set "defaults="
if "%~2"=="" set "defaults=-n auto --maxprocesses 4 --dist worksteal"
"%venv_python%" -c "%drop_word%; import pytest; sys.exit(pytest.main())" %* %defaults%
exit /b %errorlevel%

:try
rem The Microsoft Store's stand-in for Python fails this too.
call %* -c "import sys; sys.exit(sys.version_info < (3, 11) or sys.maxsize < 2**32)" >nul 2>nul
if "%errorlevel%"=="0" set found=%*
exit /b 0

:no_python
echo Tetris AI needs a 64-bit Python, 3.11 or newer, and found none. 1>&2
echo If typing python opens the Microsoft Store, Python is not installed yet. 1>&2
echo Install it from https://www.python.org/downloads/ or name it: set PYTHON=C:\path\to\python.exe 1>&2

:failed
rem After a double click, the console would close before the message could be read.
if "%~1"=="" pause
exit /b 1
