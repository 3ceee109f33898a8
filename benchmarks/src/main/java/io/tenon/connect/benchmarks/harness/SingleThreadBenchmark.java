package io.tenon.connect.benchmarks.harness;

import java.util.Map;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.transforms.Transformation;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/** The JMH settings of all the microbenchmarks, which inherit these annotations. */
@State(Scope.Thread)
@Warmup(iterations = 4, time = 1)
@Measurement(iterations = 4, time = 1)
@Fork(
    value = 1,
    jvmArgs = {
      "-Xms1g",
      "-Xmx1g",
      "-XX:+UseG1GC",
      "-Dorg.slf4j.simpleLogger.defaultLogLevel=error"
    })
public abstract class SingleThreadBenchmark {
  /** How many different orders a benchmark cycles through. */
  protected static final int ORDERS = 1024;

  private int invocations;

  protected SingleThreadBenchmark() {}

  /** The index of the next order. */
  protected final int next() {
    return invocations++ & (ORDERS - 1);
  }

  /**
   * Creates a transform by reflection, because the archive's jars are only on the class path of the
   * JMH fork.
   */
  @SuppressWarnings("unchecked") // A transform takes records of any kind.
  protected static Transformation<SinkRecord> transform(String name, Map<String, String> options)
      throws ReflectiveOperationException {
    Transformation<SinkRecord> transform =
        Class.forName(name).asSubclass(Transformation.class).getConstructor().newInstance();
    transform.configure(options);
    return transform;
  }
}
