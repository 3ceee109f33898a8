package io.tenon.connect.benchmarks.script;

/**
 * A program that a script is compared with.
 *
 * @param name its name in the results
 * @param job the name by which the engine's main class knows it
 */
public record Peer(String name, Engine engine, String job) {
  /** A product that runs jobs in a JVM of its own. */
  public enum Engine {
    STREAMS,
    FLINK
  }

  public static Peer streams(String job) {
    return new Peer("Streams", Engine.STREAMS, job);
  }

  public static Peer flink(String job) {
    return new Peer("Flink", Engine.FLINK, job);
  }
}
