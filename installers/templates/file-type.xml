<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-eval-studio">
    <comment>Eval Studio project</comment>
    <sub-class-of type="application/vnd.sqlite3"/>
    <icon name="eval-studio"/>
    <glob pattern="*.evalstudio"/>
  </mime-type>
</mime-info>
