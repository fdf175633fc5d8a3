# Running other programs, here or over SSH.
- sink: os.{system,popen}() subprocess.{getoutput,getstatusoutput}()
    {asyncio,asyncio.subprocess}.create_subprocess_shell()
  kind: command
  arguments: [0, cmd, command]
- code: subprocess.{run,call,check_call,check_output,Popen}()
  function: processes.run
- code: asyncio.create_subprocess_exec()
  function: processes.run_words
- sink: os.exec{l,le,lp,lpe,v,ve,vp,vpe}() os.startfile() pty.spawn() pexpect.{spawn,run}()
  kind: program
- sink: "*.exec_command()"
  kind: remote-command
  arguments: [0, command]
- sanitizer: shlex.{quote,join}() pipes.quote()
  kind: command
- propagator: shlex.split()
  arguments: <first>
  as: part
