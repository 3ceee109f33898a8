package io.tenon.connect.benchmarks.script;

import io.tenon.connect.localstack.kafka.Topics;
import org.jspecify.annotations.Nullable;

/** A workload whose model lists the rows of its result. */
public abstract class ModelledWorkload implements ScriptWorkload {
  private @Nullable ExpectedRows expected;

  protected abstract ExpectedRows model();

  @Override
  public final long checkResults(Topics topics, String output) {
    if (expected == null) {
      expected = model();
    }
    return expected.check(topics, output);
  }
}
