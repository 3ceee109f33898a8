package io.tenon.connect.localstack;

import static java.nio.charset.StandardCharsets.UTF_8;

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
 * A ClickHouse server, reached over HTTP. Beside {@link #USER} it has three users with the same
 * password: {@code reader} is read-only, {@code viewer} may only select, and {@code inserter} may
 * only insert.
 */
public final class ClickHouse extends Server {
  public static final String USER = "owner";
  public static final String PASSWORD = "local-stack-password";

  private final HttpClient http = Loopback.httpClient();
  private final int port = Loopback.freePort();
  private final List<String> command;

  ClickHouse(Path folder) {
    super(folder);
    Path config = folder.resolve("config.xml");
    Unchecked.run(() -> Files.writeString(config, config()));
    command = ClickHousePrograms.server(folder, config, port);
  }

  public String host() {
    return Loopback.HOST;
  }

  public int port() {
    return port;
  }

  /** Runs a statement. Each row comes as its values' text with {@code |} between them, in UTC. */
  public List<String> rows(String database, String sql) {
    HttpResponse<String> response = Unchecked.call(() -> send(database, sql));
    if (response.statusCode() != 200) {
      throw new IllegalStateException(sql + " failed: " + response.body());
    }
    return response.body().lines().map(line -> line.replace('\t', '|')).toList();
  }

  @Override
  List<String> command() {
    return command;
  }

  @Override
  boolean isReady() {
    return Loopback.isListening(port)
        && Unchecked.call(() -> send("default", "SELECT 1")).statusCode() == 200;
  }

  /** The embedded build has no orderly shutdown, and a finished insert needs none. */
  @Override
  void requestStop(Process running) {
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

  /** The zone is an unusual one, because it may not matter. */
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
      <users>
        <!-- The embedded build logs itself in as this one. -->
            <default><password/></default>
            <owner><password>%4$s</password></owner>
        <reader><password>%4$s</password><profile>reader</profile></reader>
        <viewer><password>%4$s</password><grants><query>GRANT SELECT ON *.*</query></grants></viewer>
        <inserter><password>%4$s</password><grants><query>GRANT INSERT ON *.*</query></grants></inserter>
      </users>
    </clickhouse>
    """
        .formatted(Loopback.HOST, port, folder(), PASSWORD);
  }
}
