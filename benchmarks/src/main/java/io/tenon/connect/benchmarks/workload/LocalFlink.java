package io.tenon.connect.benchmarks.workload;

import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;

/** Flink for the peers: it runs inside their JVM, with one task, and listens only on loopback. */
public final class LocalFlink {
  private static final Map<String, String> SETTINGS =
      Map.of(
          "parallelism.default", "1",
          "pipeline.object-reuse", "true",
          "rest.bind-address", "127.0.0.1",
          "jobmanager.bind-host", "127.0.0.1",
          "taskmanager.bind-host", "127.0.0.1",
          "taskmanager.host", "127.0.0.1");

  private LocalFlink() {}

  public static TableEnvironment environment(Map<String, String> moreSettings) {
    Configuration settings = Configuration.fromMap(SETTINGS);
    moreSettings.forEach(settings::setString);
    return TableEnvironment.create(
        EnvironmentSettings.newInstance().withConfiguration(settings).build());
  }
}
