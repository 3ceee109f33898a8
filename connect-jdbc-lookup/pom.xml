<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.tenon</groupId>
    <artifactId>tenon-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>tenon-connect-jdbc-lookup</artifactId>
  <description>The JDBC sink, source and lookup, and their dialects.</description>

  <properties>
    <engines>POSTGRES,MARIADB,SQLITE,H2</engines>
    <excluded.tests>installed-servers</excluded.tests>
    <!-- Of the property tests that set no number. Each try makes tables on a server. -->
    <tries>30</tries>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.tenon</groupId>
      <artifactId>tenon-connect-core</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>connect-api</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>com.github.ben-manes.caffeine</groupId>
      <artifactId>caffeine</artifactId>
    </dependency>
    <dependency>
      <groupId>com.zaxxer</groupId>
      <artifactId>HikariCP</artifactId>
    </dependency>
    <dependency>
      <groupId>org.postgresql</groupId>
      <artifactId>postgresql</artifactId>
    </dependency>
    <dependency>
      <groupId>org.mariadb.jdbc</groupId>
      <artifactId>mariadb-java-client</artifactId>
    </dependency>
    <dependency>
      <groupId>org.xerial</groupId>
      <artifactId>sqlite-jdbc</artifactId>
    </dependency>
    <!-- The compiler warns unless it can read the driver's annotations. -->
    <dependency>
      <groupId>org.checkerframework</groupId>
      <artifactId>checker-qual</artifactId>
      <version>3.55.1</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>io.tenon</groupId>
      <artifactId>tenon-local-stack</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>connect-json</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.h2database</groupId>
      <artifactId>h2</artifactId>
      <version>2.5.252</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>net.jqwik</groupId>
      <artifactId>jqwik</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <!-- Each has its own servers. The tests spend much of their time waiting. -->
          <forkCount>2</forkCount>
          <!-- Those that wait most then run beside the other modules. -->
          <runOrder>reversealphabetical</runOrder>
          <excludedGroups>${excluded.tests}</excludedGroups>
          <systemPropertyVariables>
            <tenon.engines>${engines}</tenon.engines>
            <jqwik.tries.default>${tries}</jqwik.tries.default>
          </systemPropertyVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <!-- Adds the servers that have no embedded build: MySQL and PgBouncer. -->
      <id>installed-servers</id>
      <properties>
        <engines>POSTGRES,MARIADB,SQLITE,H2,MYSQL,PGBOUNCER</engines>
        <excluded.tests>none</excluded.tests>
      </properties>
    </profile>
    <profile>
      <id>campaign</id>
      <properties>
        <tries>150</tries>
      </properties>
    </profile>
  </profiles>
</project>
