package io.tenon.connect.it.manual;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.tenon.connect.it.fixture.ExampleSubmissions;
import io.tenon.connect.it.fixture.SubmitsExamples;
import io.tenon.connect.localstack.kafka.PluginArchive;
import io.tenon.connect.localstack.process.Await;
import io.tenon.connect.localstack.process.Jdk;
import io.tenon.connect.localstack.process.Unchecked;
import java.io.File;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The demo as a user runs it, which also submits four files of {@code examples/}. */
class DemoIT {
  @Test
  @SubmitsExamples({
    "debezium-orders-source.json",
    "revenue-script.json",
    "wide-sink.json",
    "revenue-sink.json"
  })
  void demoChecksItsCopyKeepsItsServersOnRequestAndLeavesNoneBehind(@TempDir Path folder)
      throws Exception {
    Path target = PluginArchive.checkout().resolve("integration-tests/target");
    Path log = folder.resolve("demo.log");
    Process demo =
        new ProcessBuilder(
                Jdk.current().program("java"),
                "-Dtenon.demo.rounds=10",
                "-Dtenon.root=" + PluginArchive.checkout(),
                "-cp",
                target.resolve("classes")
                    + File.pathSeparator
                    + Files.readString(target.resolve("classpath.txt")),
                "io.tenon.connect.demo.ShopDemo",
                "--keep")
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    List<ProcessHandle> servers;
    try {
      Await.until(
          "the demo",
          Duration.ofMinutes(5),
          () -> !demo.isAlive() || Unchecked.call(() -> Files.readString(log)).contains("Ctrl-C"));
      String output = Files.readString(log);
      assertThat(output)
          .contains(
              "country",
              "a second",
              "Kafka is at 127.0.0.1:",
              "rows equal orders JOIN customers",
              "the revenue equals that join grouped by country");

      URI status =
          URI.create(
              Pattern.compile("curl (\\S+)")
                  .matcher(output)
                  .results()
                  .findFirst()
                  .orElseThrow()
                  .group(1));
      try (InputStream answer = status.toURL().openStream()) {
        assertThat(new ObjectMapper().readTree(answer).findValuesAsText("state"))
            .containsExactly("RUNNING", "RUNNING");
      }
      ExampleSubmissions.recordConnectorsOf(status);
      servers = demo.children().toList();
    } finally {
      demo.destroy();
      demo.waitFor();
    }
    assertThat(servers).hasSize(3).noneMatch(ProcessHandle::isAlive);
  }
}
