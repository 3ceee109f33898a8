package io.tenon.connect.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.tenon.connect.core.plugin.Version;
import io.tenon.connect.localstack.PluginArchive;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The archives' contents. */
class ArchiveIT {
  static Stream<Arguments> archives() {
    return Stream.of(
        arguments(
            PluginArchive.suite(), "tables", List.of("source", "sink", "transform", "converter")),
        arguments(PluginArchive.converters(), "converters", List.of("converter")));
  }

  @ParameterizedTest
  @MethodSource("archives")
  void archiveHasTheLayoutOfConfluentHub(Path archive, String name, List<String> types)
      throws IOException {
    String folder = "tenon-kafka-connect-" + name + "-" + Version.CURRENT;
    assertThat(archive).hasFileName(folder + ".zip");
    assertThat(files(archive, ""))
        .contains("manifest.json", "doc/README.md", "doc/LICENSE", "doc/NOTICE")
        .allMatch(file -> file.matches("manifest\\.json|(lib|doc|etc)/.+"));
    JsonNode manifest = new ObjectMapper().readTree(read(archive, "manifest.json"));
    assertThat(
            String.join(
                "-",
                manifest.at("/owner/username").asText(),
                manifest.path("name").asText(),
                manifest.path("version").asText()))
        .isEqualTo(folder);
    assertThat(manifest.path("component_types")).extracting(JsonNode::asText).isEqualTo(types);
  }

  @ParameterizedTest
  @MethodSource("archives")
  void libHoldsOurJarsAndCreditedLibrariesAndNoneOfTheWorkers(Path archive) throws IOException {
    String credits = read(archive, "doc/THIRD-PARTY.md");

    assertThat(artifacts(archive))
        .noneMatch(artifact -> artifact.matches("(kafka|connect|slf4j|log4j).*"))
        .allMatch(
            artifact -> artifact.startsWith("tenon-") || credits.contains("`" + artifact + "`"));
  }

  @Test
  void slimArchiveHasOnlyTheConvertersAndTheSuiteHasThemToo() throws IOException {
    List<String> slim = artifacts(PluginArchive.converters());

    assertThat(slim)
        .containsExactlyInAnyOrder(
            "tenon-connect-core",
            "tenon-converters",
            "avro",
            "jackson-core",
            "jackson-databind",
            "jackson-annotations");
    assertThat(artifacts(PluginArchive.suite()))
        .containsAll(slim)
        .contains("tenon-connect-jdbc-lookup", "postgresql");
    assertThat(files(PluginArchive.suite(), "etc/")).contains("enriched-orders.json");
  }

  private static List<String> artifacts(Path archive) throws IOException {
    return files(archive, "lib/").stream().map(jar -> jar.replaceFirst("-\\d.*", "")).toList();
  }

  /** The names under a folder. One outside the archive's top folder stays whole, and so shows. */
  private static List<String> files(Path archive, String folder) throws IOException {
    try (ZipFile zip = new ZipFile(archive.toFile())) {
      return zip.stream()
          .filter(entry -> !entry.isDirectory() && entry.getName().contains("/" + folder))
          .map(entry -> entry.getName().replace(top(archive) + folder, ""))
          .toList();
    }
  }

  private static String read(Path archive, String file) throws IOException {
    try (ZipFile zip = new ZipFile(archive.toFile())) {
      return new String(
          zip.getInputStream(zip.getEntry(top(archive) + file)).readAllBytes(), UTF_8);
    }
  }

  private static String top(Path archive) {
    return archive.getFileName().toString().replace(".zip", "/");
  }
}
