#!/bin/sh
# A stand-in for a simulator. It reads an input file, and prints a table of noisy logistic growth.
awk '{ given[$1] = $3 }
END {
    srand(given["seed"])
    size = 10
    print "Step Population"
    for (step = 0; step <= given["steps"]; step++) {
        print step, size
        if (size > peak)
            peak = size
        size += given["growth"] * size * (1 - size / 1000) + size * (rand() - 0.5) / 10
    }
    print "The peak was", peak
}' "$1"
