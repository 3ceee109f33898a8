package io.tenon.connect.it;

import static io.tenon.connect.it.Cluster.STACK;
import static io.tenon.connect.it.Cluster.TOPICS;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.localstack.Await;
import io.tenon.connect.localstack.ConnectWorker;
import io.tenon.connect.localstack.Downloads;
import io.tenon.connect.localstack.PluginArchive;
import io.tenon.connect.localstack.RegistryGateway;
import io.tenon.connect.localstack.WorkerOptions;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Pins, on each line of workers, the behaviour of Connect that the plugins rely on. */
class WorkerVersionsIT {
  @RegisterExtension final Cluster cluster = new Cluster();

  @ParameterizedTest
  @ValueSource(strings = {"3.7.2", "3.9.2", Downloads.KAFKA_VERSION})
  void badRecordsAreDeadLetteredAsTheyCameAndOutagesLoseNothing(String version)
      throws SQLException {
    cluster.database.execute(
        "CREATE TABLE t (id int PRIMARY KEY, customer_id int, name text, v text CHECK (v <>"
            + " 'bad'));CREATE TABLE customers AS SELECT 7 AS id, 'Acme' AS name");
    TOPICS.create(cluster.name, 1);
    // With offsets committed seldom, only the sink's own call-back reports on an idle topic.
    ConnectWorker worker =
        STACK.startWorker(
            WorkerOptions.quick("v" + version, List.of(PluginArchive.suite()))
                .withKafka(version)
                .withSetting("plugin.discovery", "hybrid_fail")
                .withSetting("offset.flush.interval.ms", "600000"));
    try {
      worker
          .api()
          .submit(
              cluster.name,
              cluster.withLookup(cluster.sink(), "query.timeout.ms=500", "retry.timeout.ms=1000"));
      cluster.send(1, "{'customer_id':7}");
      cluster.send(2, "{'customer_id':'seven'}");
      cluster.send(3, "{ 'customer_id': 7,  'v': 'bad' }");
      Await.until("two dead letters", () -> cluster.deadLetters().size() == 2);
      ConsumerRecord<String, String> refused = cluster.deadLetters().get(1);
      assertThat(List.of(refused.key(), refused.value()))
          .containsExactly("3", "{ \"customer_id\": 7,  \"v\": \"bad\" }");
      assertThat(Cluster.header(refused, "offset")).isEqualTo("2");
      assertThat(Cluster.header(refused, "exception.message"))
          .contains(cluster.name + "-0@2", "t_v_check");

      try (Connection other = cluster.database.connect();
          Statement statement = other.createStatement()) {
        statement.execute("BEGIN; LOCK customers");
        cluster.send(4, "{'customer_id':7}");
        assertThat(cluster.awaitFailure(worker)).contains("@3", "retry.timeout.ms");
      }
      assertThat(TOPICS.committedBy(cluster.name)).isEqualTo(3);
      cluster.restart(worker);
      Await.until("the last row", () -> cluster.database.number("SELECT count(*) FROM t") == 2);
      outageOfARegistryLosesNothing(worker);
      worker.stop();

      assertThat(TOPICS.committedBy(cluster.name)).isEqualTo(4);
      assertThat(cluster.database.rows("SELECT id, name FROM t ORDER BY id"))
          .containsExactly("1|Acme", "4|Acme");
      assertThat(cluster.deadLetters()).hasSize(2);
    } finally {
      worker.kill();
    }
  }

  private void outageOfARegistryLosesNothing(ConnectWorker worker) {
    String name = cluster.name + "-avro";
    TOPICS.create(name, 1);
    int id = STACK.registry().register(name + "-value", "\"string\"");
    try (RegistryGateway gateway = new RegistryGateway(STACK.registry())) {
      gateway.shut();
      worker
          .api()
          .submit(
              name,
              cluster.sink(
                  "name=" + name,
                  "topics=" + name,
                  "table.name.format=notes",
                  "auto.create=true",
                  "key.converter=KafkaFormatConverter",
                  "key.converter.schema=id STRING",
                  "value.converter=AvroFormatConverter",
                  "value.converter.schema=note STRING",
                  "value.converter.wrap.single.value=false",
                  "value.converter.schema.registry.url=" + gateway.url(),
                  "value.converter.retry.timeout.ms=300",
                  // Any TLS option brings in the worker's own classes for key stores.
                  "value.converter.schema.registry.ssl.protocol=TLSv1.3"));
      TOPICS.sendBytes(
          new ProducerRecord<>(
              name,
              "k".getBytes(UTF_8),
              ByteBuffer.allocate(7)
                  .put((byte) 0)
                  .putInt(id)
                  .put((byte) 2)
                  .put((byte) 'x')
                  .array()));
      Await.until(name + " to fail", () -> worker.api().failure(name).isPresent());
      assertThat(worker.api().failure(name).orElseThrow())
          .contains(gateway.url(), "retry.timeout.ms");
      assertThat(TOPICS.committedBy(name)).isZero();

      gateway.open();
      worker.api().restartTasks(name);

      Await.until(
          "the note",
          () ->
              cluster.database.number("SELECT count(*) FROM pg_tables WHERE tablename = 'notes'")
                      == 1
                  && !cluster.database.rows("SELECT * FROM notes").isEmpty());
      assertThat(cluster.database.rows("SELECT id, note FROM notes")).containsExactly("k|x");
    }
  }
}
