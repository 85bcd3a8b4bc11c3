"""Usage: from_python.py MODEL. Calls the `symshape` command on the PATH, and prints the shapes of the outputs."""

# [python]
import json
import subprocess
import sys

done = subprocess.run(["symshape", "infer", sys.argv[1], "--json"], stdout=subprocess.PIPE, check=True)
answer = json.loads(done.stdout)
for name in answer["outputs"]:
    print(name, answer["values"][name]["shape"])
print("requires", answer["constraints"])
# [/python]
