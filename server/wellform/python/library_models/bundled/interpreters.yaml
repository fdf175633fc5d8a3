# Libraries that run the text that they are given: expressions, scripts and templates.
- sink: pandas.eval() pandas.*.{query,eval}() *.{df,dataframe}.{query,eval}()
  kind: code
  arguments: [0, expr]
  example: pandas.DataFrame
- sink: numexpr.evaluate() sympy.{sympify,parse_expr}() sympy.parsing.sympy_parser.parse_expr()
    code.Interactive{Interpreter,Console}().runsource() code.InteractiveConsole().push()
    timeit.timeit()
  kind: code
- propagator: RestrictedPython.compile_restricted()
  arguments: [0, source]
- sink: js2py.*.{eval_js,execute,eval}() execjs.*.{eval,exec_,compile}()
    dukpy.*.evaljs() py_mini_racer.*.{eval,execute}() quickjs.*.eval() pythonmonkey.eval()
  kind: script
- sink: chameleon.Page{,Text}Template() genshi.template.{Markup,Text,NewText}Template()
    airspeed.Template() bottle.SimpleTemplate() chevron.render() trender.TRender()
    Cheetah.Template.Template()
  kind: template
