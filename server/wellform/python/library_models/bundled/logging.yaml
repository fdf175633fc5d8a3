# `logging`, and loggers that work like it.
- code: "{logging,logging.{getLogger,Logger,LoggerAdapter}(),*.{log,logger,_log,_logger,LOG,LOGGER}}.{
    debug,info,warning,warn,error,exception,critical,log}()
    {logging,logging.{getLogger,Logger}(),*.{log,logger,_log,_logger,LOG,LOGGER}}.fatal()"
  function: text.log
  example: logging.getLogger(), logging.Logger
