package io.tenon.connect.localstack;

import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.localstack.database.Database;
import io.tenon.connect.localstack.kafka.ConnectWorker;
import io.tenon.connect.localstack.kafka.Topics;
import io.tenon.connect.localstack.kafka.WorkerOptions;
import io.tenon.connect.localstack.process.Downloads;
import io.tenon.connect.localstack.process.ServerProcess;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;

class LocalStackTest {
  @Test
  void eachServerKeepsItsDataThroughKillAndRestartAndEndsWithTheStack() {
    List<ServerProcess> servers;
    try (LocalStack stack = new LocalStack();
        Database database = stack.postgres().createDatabase("kept");
        Topics topics = stack.broker().topics()) {
      ConnectWorker worker = stack.startWorker(WorkerOptions.quick("stack", List.of()));
      servers = List.of(stack.postgres(), stack.broker(), worker);
      database.execute("CREATE TABLE t AS SELECT 7 AS n");
      topics.create("kept", 1);
      topics.send("kept", "k", "v");
      topics.flush();

      servers.forEach(ServerProcess::kill);
      assertThat(servers).noneMatch(ServerProcess::isRunning).noneMatch(ServerProcess::isReady);
      servers.forEach(ServerProcess::start);

      assertThat(database.rows("SELECT n, current_setting('fsync') FROM t"))
          .containsExactly("7|on");
      assertThat(topics.read("kept")).extracting(ConsumerRecord::value).containsExactly("v");
      assertThat(worker.api().call("GET", "/", null).path("version").asText())
          .isEqualTo(Downloads.KAFKA_VERSION);
    }
    assertThat(servers).noneMatch(ServerProcess::isRunning);
    assertThat(servers.get(0).folder()).doesNotExist();
  }
}
