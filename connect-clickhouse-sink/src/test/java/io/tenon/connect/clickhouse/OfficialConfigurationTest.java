package io.tenon.connect.clickhouse;

import static io.tenon.connect.clickhouse.TestServer.SERVER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tenon.connect.clickhouse.config.ClickHouseSinkOptions;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.sink.config.AppendOptions;
import io.tenon.connect.core.sink.config.SinkOptions;
import io.tenon.connect.localstack.fixture.OptionCompatibility;
import io.tenon.connect.localstack.fixture.SinkRun;
import io.tenon.connect.localstack.process.Certificate;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.errors.ConnectException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Configurations that were written for ClickHouse's own connector, or for Altinity's. */
class OfficialConfigurationTest {
  @RegisterExtension final TestServer db = new TestServer();

  @ParameterizedTest
  @ValueSource(strings = {"official.txt", "altinity.txt"})
  void everyOptionOfAnotherConnectorIsHonouredOrRefused(String list) {
    db.appendTable("id Int32");
    assertThat(
            OptionCompatibility.mismatches(list, new ClickHouseTableSinkConnector(), db.options()))
        .isEmpty();
  }

  @Test
  void bufferAndRetriesAreHonoured() {
    SinkOptions sink =
        ClickHouseSinkOptions.of(
                db.options("bufferCount=1000", "bufferFlushTime=10", "retryCount=7"))
            .sink();
    assertThat(sink.batchSize()).isEqualTo(1000);
    assertThat(((AppendOptions) sink.store()).linger()).hasMillis(10);
    assertThat(sink.retry().minRetries()).isEqualTo(7);
  }

  @Test
  void sinkThatWasSubmittedToAnEarlierReleaseGoesOn() {
    db.appendTable("id Int32");
    db.intolerantSink(
            "zkPath=/k",
            "bypassRowBinary=true",
            "exactlyOnce=true",
            "proxyType=IGNORE",
            "jdbcConnectionProperties=?ssl=false&max_queued_buffers=9",
            "clickhouseSettings=async_insert=1,"
                + " wait_for_async_insert=1,send_progress_in_http_headers=1")
        .add(null, "{'id':1}")
        .flush();
    assertThat(db.rows("SELECT count() FROM t, tenon_intents FINAL")).containsExactly("1");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "customInsertFormat=true;insertFormat=CSV",
        "suppressTableExistenceException=true"
      })
  void twoOptionsAreRefusedByName(String settings) {
    assertThat(db.problems(settings.split(";")))
        .singleElement()
        .asString()
        .startsWith(settings.split("=")[0] + ": not supported");
  }

  @Test
  void topicMayNameItsDatabase() {
    String south = db.database() + "south";
    db.appendTable("id Int32");
    db.execute("CREATE DATABASE " + south, "CREATE TABLE " + south + ".t AS t");
    String[] split = {
      "enableDbTopicSplit=true",
      "dbTopicSplitChar=__",
      "topic2TableMap=other=t",
      "topics=" + db.database() + "__t," + south + "__other"
    };

    assertThat(db.problems(split)).isEmpty();
    db.intolerantSink(split)
        .route(db.database() + "__t", null, "{'id':1}")
        .route(south + "__t", null, "{'id':2}")
        .route(south + "__other", null, "{'id':3}")
        .flush();

    assertThat(db.all()).containsExactly("1");
    assertThat(db.rows("SELECT id FROM " + south + ".t ORDER BY id")).containsExactly("2", "3");
  }

  @Test
  void dotsInATopicOrItsMappingArePartOfTheTablesName() {
    db.execute("CREATE TABLE `shop.orders` (id Int32) ENGINE = Memory");

    db.intolerantSink("topic2TableMap= a = shop.orders , ")
        .route("shop.orders", null, "{'id':1}")
        .route("a", null, "{'id':2}")
        .flush();

    assertThat(db.rows("SELECT id FROM `shop.orders` ORDER BY id")).containsExactly("1", "2");
  }

  @Test
  void jsonMayComeAsTextWithFieldsToSkipAndDatesInAPattern() {
    db.appendTable("id Int32, at DateTime64(3, 'UTC'), day Date");
    SinkRun sink =
        db.sink(
            "customInsertFormat=true",
            "insertFormat=json",
            "clickhouseSettings=input_format_skip_unknown_fields=1",
            "dateTimeFormats=at=dd/MM/yyyy HH:mm:ss.SSS; day = d MMM yyyy");

    Stream.of(
            "{\"id\":1,\"at\":\"02/03/2025 10:00:00.250\",\"day\":\"1 mar 2025\",\"other\":1}",
            "{\"day\":\"30 Feb 2025\"}",
            "{")
        .forEach(text -> sink.add(null, new SchemaAndValue(Schema.STRING_SCHEMA, text)));
    sink.flush();

    assertThat(db.all()).containsExactly("1|2025-03-02 10:00:00.250|2025-03-01");
    assertThat(sink.deadLetters()).hasSize(2);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          'lsn':900                                    | 'lsn':901                                    | 901
          'file':'bin.000001','pos':900,'gtid':'u:7'   | 'file':'bin.000002','pos':4                  | 8589934596
          'commit_lsn':'00000001:00000002:0003'        | 'commit_lsn':'00000001:00000002:0004','change_lsn':'00000000:00000001:0001' | 20282409613170190365981379920129
          """)
  void changeEventsNeedNoKeyAndGoOnFromItsVersions(String first, String second, String version) {
    db.execute(
        "CREATE TABLE t (id Int32, name String, _version UInt128, is_deleted UInt8) ENGINE ="
            + " ReplacingMergeTree(_version, is_deleted) ORDER BY id",
        "INSERT INTO t VALUES (1, 'its', 800, 0), (2, 'its', 800, 0)");

    db.intolerantSink("debeziumCDCEnabled=true")
        .add(null, "{'op':'u','after':{'id':1,'name':'ours'},'source':{" + first + "}}")
        .add(null, "{'op':'d','before':{'id':2},'source':{" + second + "}}")
        .add(null, null)
        .flush();

    assertThat(db.live()).containsExactly("1|ours");
    assertThat(db.rows("SELECT max(_version) FROM t")).containsExactly(version);
  }

  @Test
  void columnsAreAddedOnTheCluster() {
    db.appendTable("id Int32");
    Gateway gateway = db.gateway();

    assertThatThrownBy(
            db.sink(
                        gateway.option(),
                        "auto.evolve=true",
                        "clusterName=main",
                        TestServer.AT_LEAST_ONCE)
                    .add(null, "{'tag':'x'}")
                ::flush)
        .isInstanceOf(ConnectException.class);

    assertThat(gateway.requests("ALTER TABLE"))
        .singleElement()
        .asString()
        .contains("ON CLUSTER `main` ADD COLUMN");
  }

  @Test
  void tlsChecksTheCertificate(@TempDir Path folder) {
    db.appendTable("id Int32");
    Certificate certificate = Certificate.create(folder.resolve("server"), "ip:" + SERVER.host());
    String port = db.closeLater(new Gateway(certificate.serverContext())).option();

    db.intolerantSink(port, "ssl=true", "jdbcConnectionProperties=sslrootcert=" + certificate.pem())
        .add(null, "{'id':1}")
        .flush();
    db.intolerantSink(
            port, "jdbcConnectionProperties=?ssl=true&sslmode=none", "ssl_socket_sni=db.invalid")
        .add(null, "{'id':2}")
        .flush();

    assertThat(db.all()).containsExactly("1", "2");
    assertThat(db.problems(port, "ssl=true"))
        .singleElement()
        .asString()
        .startsWith("ssl:")
        .contains("certif");
    assertThatThrownBy(db.sink(port, "ssl=true").add(null, "{'id':3}")::flush)
        .hasCauseInstanceOf(MisconfigurationException.class);
  }

  @Test
  void httpProxyIsUsed() {
    db.appendTable("id Int32");
    Gateway proxy = db.gateway();

    db.intolerantSink("proxyType=HTTP", "proxyHost=" + SERVER.host(), "proxyPort=" + proxy.port())
        .add(null, "{'id':1}")
        .flush();

    assertThat(proxy.requests(Gateway.ROWS)).hasSize(1);
    assertThat(db.all()).containsExactly("1");
  }

  @Test
  void socksProxyIsAskedForTheServer() throws IOException {
    try (ServerSocket proxy = new ServerSocket(0, 1, InetAddress.getByName(SERVER.host()))) {
      proxy.setSoTimeout(10_000);
      db.sink(
              "proxyType=socks",
              "proxyHost=" + SERVER.host(),
              "proxyPort=" + proxy.getLocalPort(),
              "linger.ms=0")
          .add(null, "{'id':1}")
          .put();

      try (Socket client = proxy.accept()) {
        DataInputStream in = new DataInputStream(client.getInputStream());
        assertThat(in.read()).as("the version of SOCKS").isEqualTo(5);
        in.skipNBytes(in.read());
        client.getOutputStream().write(new byte[] {5, 0});
        in.skipNBytes(8);
        assertThat(in.readUnsignedShort()).isEqualTo(SERVER.port());
      }
    }
  }

  @Test
  void bareNumberMayCountInItsColumnsUnitAndIsNeverTakenFor1970() {
    db.appendTable("a DateTime, b DateTime64(3)");
    String times = "{'a':1740823200,'b':1740823200250}";

    assertThat(db.sink().add(null, times).flush().deadLetters())
        .singleElement()
        .asString()
        .contains("epoch.unit.of.column");
    db.intolerantSink("epoch.unit.of.column=true").add(null, times).flush();

    assertThat(db.all()).containsExactly("2025-03-01 10:00:00|2025-03-01 10:00:00.250");
  }

  @Test
  void tableOfWholeChangeEventsIsNeverFilledWithBlanks() {
    db.appendTable("op String, after String");
    String event = "{'op':'c','after':{'id':1}}";

    assertThatThrownBy(db.sink("unknown.fields=ignore").add(null, event)::flush)
        .hasMessageContaining("unwrap.change.events=false");
    db.intolerantSink("unwrap.change.events=false").add(null, event).flush();

    assertThat(db.all()).containsExactly("c|{\"id\":1}");
    assertThat(db.problems("topic2TableMap=unread=absent")).isEmpty();
  }
}
