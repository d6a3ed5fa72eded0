demo.wad: $(wildcard *.py) musinfo.txt dmapinfo.txt
	python3 -B wad.py $@
