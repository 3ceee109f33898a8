package io.tenon.connect.benchmarks.script.peer;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.function.Function;

/**
 * A job that the benchmark has asked a peer to run.
 *
 * @param prefix the start of the source topics' names
 * @param group the consumer group in which the job must commit its offsets
 */
record PeerJob(String broker, String name, String prefix, String output, String group) {

  /**
   * Runs jobs until the input ends. One line of input starts a job, and the next stops it.
   *
   * @param start starts a job, and returns the action that stops it
   */
  static void serve(String broker, Function<PeerJob, Runnable> start) throws IOException {
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line = input.readLine(); line != null; line = input.readLine()) {
      String[] words = line.split(" ", 4);
      Runnable stop = start.apply(new PeerJob(broker, words[0], words[1], words[2], words[3]));
      input.readLine();
      stop.run();
    }
  }

  /** Ends the JVM, which is how the benchmark learns of a failure. */
  static void fail(Throwable cause) {
    cause.printStackTrace(System.err);
    Runtime.getRuntime().halt(1);
  }

  String topic(String source) {
    return prefix + source;
  }
}
