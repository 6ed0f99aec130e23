# The peer for script_calls.py. It prints the least time that its loop took for each node.
extends SceneTree


func _init():
	var count = int(OS.get_environment("BENCHMARK_COUNT"))
	var nodes = []
	for index in count:
		var node = Spatial.new()
		node.translation = Vector3(index, 0, index * 0.37)
		root.add_child(node)
		nodes.append(node)
	var step = Vector3(0.1, 0, 0.1)
	var least = INF
	for _round in 30:
		var start = OS.get_ticks_usec()
		for node in nodes:
			node.translation = node.translation + step
		least = min(least, OS.get_ticks_usec() - start)
	print("microseconds ", float(least) / count)
	quit()
