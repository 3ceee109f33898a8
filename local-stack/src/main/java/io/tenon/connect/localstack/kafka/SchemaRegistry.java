package io.tenon.connect.localstack.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.tenon.connect.localstack.process.Commands;
import io.tenon.connect.localstack.process.Downloads;
import io.tenon.connect.localstack.process.Loopback;
import io.tenon.connect.localstack.process.ServerProcess;
import io.tenon.connect.localstack.process.Unchecked;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An Apicurio registry, used through its Confluent-compatible REST API. */
public final class SchemaRegistry extends ServerProcess {
  /** The base path of the Confluent-compatible API. */
  static final String API = "/apis/ccompat/v6";

  private static final String VERSION = "2.3.1.Final";
  private static final ObjectMapper JSON = new ObjectMapper();

  private final HttpClient http = Loopback.httpClient();
  private final int port = Loopback.freePort();
  private final List<String> command;

  public SchemaRegistry(Path folder) {
    super(folder);
    String name = "apicurio-registry-app-" + VERSION;
    Path archive = Downloads.jars("registry", VERSION).resolve(name + "-all.tar.gz");
    Commands.run(folder, List.of("tar", "-xzf", archive.toString()));
    command =
        Commands.java(
            List.of(
                "-Xmx384m",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-Dquarkus.http.host=" + Loopback.HOST,
                "-Dquarkus.http.port=" + port,
                "-Dquarkus.datasource.jdbc.url=jdbc:h2:"
                    + folder.resolve("schemas")
                    + ";WRITE_DELAY=0;FILE_LOCK=FS",
                "-DCoreEnvironmentBean.socketProcessIdPort=" + Loopback.freePort()),
            folder,
            "-jar",
            name + "-runner.jar");
  }

  /** The value of {@code schema.registry.url}. */
  public String url() {
    return url(port);
  }

  /** The value of {@code schema.registry.url} for a client that connects through a proxy. */
  public String url(int proxyPort) {
    return "http://" + Loopback.HOST + ":" + proxyPort + API;
  }

  public int port() {
    return port;
  }

  /** Registers an Avro schema, and returns its id. */
  public int register(String subject, String schema) {
    return call("POST", "/subjects/" + subject + "/versions", Map.of("schema", schema))
        .path("id")
        .asInt();
  }

  /** The text of a subject's latest schema. */
  public String latest(String subject) {
    return call("GET", "/subjects/" + subject + "/versions/latest", null).path("schema").asText();
  }

  /** Sends a request that must succeed. */
  public JsonNode call(String method, String path, @Nullable Object body) {
    String text = body == null ? "" : Unchecked.call(() -> JSON.writeValueAsString(body));
    HttpResponse<byte[]> answer = exchange(method, API + path, text.getBytes(UTF_8));
    if (answer.statusCode() >= 300) {
      throw new IllegalStateException(
          method + " " + path + " answered " + new String(answer.body(), UTF_8));
    }
    return Unchecked.call(() -> JSON.readTree(answer.body()));
  }

  HttpResponse<byte[]> exchange(String method, String path, byte[] body) {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(url()).resolve(path))
            .timeout(Duration.ofSeconds(60))
            .header("Content-Type", "application/vnd.schemaregistry.v1+json")
            .method(method, HttpRequest.BodyPublishers.ofByteArray(body))
            .build();
    return Unchecked.call(() -> http.send(request, HttpResponse.BodyHandlers.ofByteArray()));
  }

  @Override
  protected List<String> command() {
    return command;
  }

  @Override
  public boolean isReady() {
    return Loopback.isListening(port)
        && exchange("GET", API + "/subjects", new byte[0]).statusCode() == 200;
  }
}
