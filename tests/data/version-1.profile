Samples and events are sampled, not exact: 41 samples.
     percent  instructions     inclusive         calls            ns  inclusive_ns       samples  inclusive_samples        cycles  binary        function
      15.116           104           104            26         10452         10452             0                  0             0  [kernel]      sys_getpid
      13.517            93           470             0          9072         44384             0                  0             0  app           main
      11.337            78           246            26          7822         23970             0                  0             0  [kernel]      dispatch
      11.337            78           324             0          7838         31808             0                  0             0  [kernel]      vectors
       9.448            65            65            13          5002          5002             0                  0             0  [jit]         compiled
       9.302            64           128            16          5696         11408             0                  0             0  [kernel]      sys_flag
       8.285            57            57            19          4848          4848             0                  0             0  app           parse
       7.558            52            52            13          4252          4252             0                  0             0  libshared.so  api
       7.122            49            63             7          3115          3999             0                  0             0  app           parse
       4.942            34           218             0          2203         16800             0                  0             0  app           main
       2.035            14            14             7           884           884             0                  0             0  app           check
       0.000             0             0             0             0             0            40                 41             0  demo.elf      start
       0.000             0             0             0             0             0             1                  1          1000  demo.elf      shuffle_and_sort
Time has a resolution of 1.200 us on average by timestamps; times in between are estimates
       count       minimum          mean       maximum         total  unit   span
          40            10        19.500            29           780  ticks  SysTick
       wraps  counter
          40  cpi
