package io.tenon.connect.localstack.database;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tenon.connect.localstack.process.Folders;
import io.tenon.connect.localstack.process.Loopback;
import io.tenon.connect.localstack.process.ServerProcess;
import io.tenon.connect.localstack.process.Unchecked;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/**
 * A ClickHouse server, reached over HTTP. Beside {@link #USER} it has four users with the same
 * password: {@code reader} is read-only, {@code viewer} may only select, {@code inserter} may only
 * insert, and {@code writer} may select and insert in the databases whose names start with "db".
 * {@code adder} may also create tables and add columns, in any database.
 */
public final class ClickHouse extends ServerProcess {
  public static final String USER = "owner";
  public static final String PASSWORD = "local-stack-password";

  private final HttpClient http = Loopback.httpClient();
  private final int port = Loopback.freePort();
  private final List<String> command;
  private final String clusterConfig;

  public ClickHouse(Path folder) {
    this(folder, 0, List.of());
  }

  /**
   * Creates a member of a cluster, with the query log enabled. Each of {@code shardPorts} is the
   * native port of one shard. The shards have equal weights in the cluster {@code pair}, and
   * increasing weights in the cluster {@code weighted}.
   */
  public ClickHouse(Path folder, int nativePort, List<Integer> shardPorts) {
    super(folder);
    clusterConfig = shardPorts.isEmpty() ? "" : clusterConfig(nativePort, shardPorts);
    Path config = folder.resolve("config.xml");
    Unchecked.run(() -> Files.writeString(config, config()));
    command = ClickHouseBinaries.server(folder, config, port, nativePort);
  }

  public String host() {
    return Loopback.HOST;
  }

  public int port() {
    return port;
  }

  /**
   * Runs a statement, and returns each row as text with {@code |} between the values. Times are in
   * UTC.
   */
  public List<String> rows(String database, String sql) {
    HttpResponse<String> response = Unchecked.call(() -> send(database, sql));
    if (response.statusCode() != 200) {
      throw new IllegalStateException(sql + " failed: " + response.body());
    }
    return response.body().lines().map(line -> line.replace('\t', '|')).toList();
  }

  @Override
  protected List<String> command() {
    // The embedded build stops writing its query log if it finds the log files of an earlier run.
    Path logs = folder().resolve("data/data/system");
    if (!clusterConfig.isEmpty() && Files.exists(logs)) {
      Folders.delete(logs);
    }
    return command;
  }

  @Override
  public boolean isReady() {
    return Loopback.isListening(port)
        && Unchecked.call(() -> send("default", "SELECT 1")).statusCode() == 200;
  }

  /** The embedded build has no graceful shutdown, and a completed insert survives without one. */
  @Override
  protected void requestStop(Process running) {
    kill();
  }

  private HttpResponse<String> send(String database, String sql)
      throws IOException, InterruptedException {
    String settings =
        "default_format=TSVRaw&format_tsv_null_representation=null&session_timezone=UTC&async_insert=0&database="
            + URLEncoder.encode(database, UTF_8);
    return http.send(
        HttpRequest.newBuilder(URI.create("http://" + host() + ":" + port + "/?" + settings))
            .header("X-ClickHouse-User", USER)
            .header("X-ClickHouse-Key", PASSWORD)
            .timeout(Duration.ofMinutes(2))
            .POST(HttpRequest.BodyPublishers.ofString(sql))
            .build(),
        HttpResponse.BodyHandlers.ofString());
  }

  /** The time zone is deliberately unusual, to show that no result depends on it. */
  private String config() {
    return """
    <clickhouse>
      <listen_host>%1$s</listen_host>
      <http_port>%2$s</http_port>
      <path>%3$s/data/</path>
      <users_config>%3$s/config.xml</users_config>
      <logger><console>1</console><level>warning</level></logger>
      <timezone>America/St_Johns</timezone>
      <profiles><default/><reader><readonly>1</readonly></reader></profiles>
      <quotas><default/></quotas>
      %5$s
      <users>
        <!-- The embedded build logs itself in as this one. -->
            <default><password/></default>
            <owner><password>%4$s</password></owner>
        <reader><password>%4$s</password><profile>reader</profile></reader>
        <viewer><password>%4$s</password><grants><query>GRANT SELECT ON *.*</query></grants></viewer>
        <inserter><password>%4$s</password><grants><query>GRANT INSERT ON *.*</query></grants></inserter>
        <adder><password>%4$s</password><grants><query>GRANT SELECT, INSERT, CREATE TABLE, ALTER ADD COLUMN ON *.*</query></grants></adder>
        <writer><password>%4$s</password><grants><query>GRANT SELECT, INSERT ON db*.*</query></grants></writer>
      </users>
    </clickhouse>
    """
        .formatted(Loopback.HOST, port, folder(), PASSWORD, clusterConfig);
  }

  private static String clusterConfig(int nativePort, List<Integer> shardPorts) {
    String shard =
        "<shard><weight>%s</weight><replica><host>%s</host><port>%s</port><user>%s</user>"
            + "<password>%s</password></replica></shard>";
    StringBuilder pair = new StringBuilder();
    StringBuilder weighted = new StringBuilder();
    for (int i = 0; i < shardPorts.size(); i++) {
      pair.append(shard.formatted(1, Loopback.HOST, shardPorts.get(i), USER, PASSWORD));
      weighted.append(shard.formatted(3 + i, Loopback.HOST, shardPorts.get(i), USER, PASSWORD));
    }
    return """
    <tcp_port>%s</tcp_port>
    <remote_servers><pair>%s</pair><weighted>%s</weighted></remote_servers>
    <query_log><database>system</database><table>query_log</table></query_log>
    """
        .formatted(nativePort, pair, weighted);
  }
}
