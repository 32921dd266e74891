package env

// Parallel calls work for 0 to n-1 in at most width tasks and waits for them. The first error, or
// the caller being canceled, cancels the rest and is returned. Blocks.
func (e *Env) Parallel(name string, n, width int, work func(i int) error) error {
	var (
		first   error
		changed Signal
		next    int
	)
	tasks := make([]Task, min(n, width))
	running := len(tasks)
	for t := range tasks {
		tasks[t] = e.Spawn(name, func() {
			for next < n && first == nil {
				next++
				if err := work(next - 1); first == nil {
					first = err
				}
			}
			running--
			changed.Notify()
		})
	}
	if err := e.Await(&changed, Forever, func() bool { return running == 0 || first != nil }); first == nil {
		first = err
	}
	for _, task := range tasks {
		task.Cancel()
	}
	for _, task := range tasks {
		task.Join()
	}
	return first
}
