package io.tenon.connect.benchmarks.script;

import io.tenon.connect.localstack.kafka.Topics;
import java.util.List;

/** Work that a script and its peers each do, from the same topics to one output topic. */
public interface ScriptWorkload {
  /** Writes the input. It is called once, before any run. */
  void fill(SourceTopics sources);

  /** Returns Tenon's script, which reads the source topics that have this prefix. */
  String script(String prefix, String output);

  List<Peer> peers();

  /** Returns when the last result was written. Throws unless the results equal the model's. */
  long checkResults(Topics topics, String output);
}
