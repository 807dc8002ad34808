//! Well-known libraries and tools: what prose calls them, and the dependencies that they are.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::Ecosystem;
use super::listings::fits;

/// `Names=dependencies`, with `|` between names. `*` stands for any text. Without `=`, the dependency
/// is the name in lower case. A name that ends in `?` is an everyday word too.
const TABLE: [(Ecosystem, &str); 10] = [
    (
        Ecosystem::JavaScript,
        "React|React.js|ReactJS=react;React Native=react-native;Next.js|NextJS|Next?=next;Vue|Vue.js|VueJS=vue;Nuxt;\
         Svelte;SvelteKit=@sveltejs/kit;Angular=@angular/core;Astro;SolidJS=solid-js;Preact;Gatsby;Remix=@remix-run/*;\
         Expo;Electron;Tauri=@tauri-apps/api @tauri-apps/cli;Express|Express.js=express;Fastify;Koa;Hono;\
         NestJS|Nest.js=@nestjs/core;tRPC=@trpc/*;TypeScript;Vite;Webpack|webpack=webpack;Rollup;esbuild;tsup;\
         Babel=@babel/core;Turborepo=turbo;Nx;Lerna;Jest;Vitest;Mocha;Cypress;Playwright=playwright @playwright/test;\
         Puppeteer=puppeteer puppeteer-core;Storybook=storybook;ESLint;Prettier;Biome=@biomejs/biome;Oxlint|oxlint=oxlint;\
         Husky;Tailwind|Tailwind CSS|TailwindCSS=tailwindcss;Bootstrap?=bootstrap;styled-components;\
         Material UI|MUI=@mui/material;Chakra UI=@chakra-ui/react;Ant Design=antd ant-design-vue;Mantine=@mantine/core;Vuetify;DaisyUI|daisyUI=daisyui;\
         Redux=redux @reduxjs/toolkit;Zustand;Jotai;MobX;Pinia;Vuex;RxJS;SWR;Axios;Lodash=lodash lodash-es;jQuery;\
         React Query|TanStack Query=@tanstack/*-query react-query;React Router=react-router react-router-dom;\
         React Hook Form=react-hook-form;Vue Router=vue-router;Framer Motion=framer-motion motion;Zod;Yup;Valibot;\
         Prisma=prisma @prisma/client;Drizzle|Drizzle ORM|DrizzleORM=drizzle-orm;TypeORM;Sequelize;Mongoose;Knex;Kysely;\
         NextAuth|NextAuth.js=next-auth;Commander.js=commander;Docusaurus=@docusaurus/core;VitePress;Three.js=three",
    ),
    (
        Ecosystem::Python,
        "Django;Flask;FastAPI;Starlette;Pydantic;SQLAlchemy;SQLModel;Alembic;Celery;pytest|Pytest=pytest;NumPy;\
         pandas|Pandas=pandas;Polars;PyTorch=torch;TensorFlow;scikit-learn;Streamlit;Gradio;LangChain=langchain langchain-core;\
         Typer;Click?=click;httpx|HTTPX=httpx;aiohttp;Ruff;mypy|Mypy|MyPy=mypy;Pyright;Black?=black;Flake8|flake8=flake8;\
         Sphinx;MkDocs;FastMCP;Playwright",
    ),
    (
        Ecosystem::Rust,
        "Tokio|tokio=tokio;Axum|axum=axum;Actix|Actix Web|actix-web=actix-web;Serde|serde=serde;Clap|clap=clap;Diesel;SQLx|sqlx=sqlx;\
         SeaORM=sea-orm;Tauri;Bevy;Ratatui|ratatui=ratatui;Leptos;Tonic;PyO3;Rayon;reqwest;Polars",
    ),
    (
        Ecosystem::Go,
        "Gin=github.com/gin-gonic/gin;Echo?=github.com/labstack/echo*;Fiber?=github.com/gofiber/fiber*;\
         Chi=github.com/go-chi/chi*;Cobra=github.com/spf13/cobra;Viper=github.com/spf13/viper;GORM=gorm.io/gorm;\
         Bubble Tea=*/bubbletea*;Testify|testify=github.com/stretchr/testify;gqlgen=github.com/99designs/gqlgen;\
         Wails=github.com/wailsapp/wails*;Logrus|logrus=github.com/sirupsen/logrus",
    ),
    (
        Ecosystem::Jvm,
        "Spring Boot=org.springframework.boot*;Quarkus=io.quarkus*;Ktor=io.ktor*;Hibernate=org.hibernate* *data-jpa;\
         JUnit=junit:junit org.junit*;Mockito=org.mockito*;Lombok=*lombok*;Retrofit=com.squareup.retrofit2*;\
         OkHttp=com.squareup.okhttp3*;Koin=io.insert-koin*;Hilt=*hilt*",
    ),
    (
        Ecosystem::Ruby,
        "Rails|Ruby on Rails=rails railties;Sinatra;RSpec=rspec rspec-rails rspec-core;Sidekiq;Devise;RuboCop=rubocop*;Puma",
    ),
    (
        Ecosystem::Php,
        "Laravel=laravel/framework illuminate/support;Symfony=symfony/framework-bundle symfony/http-kernel symfony/console;\
         PHPUnit=phpunit/phpunit;Pest=pestphp/pest;PHPStan=phpstan/phpstan;Livewire=livewire/livewire;\
         Filament=filament/filament;Twig=twig/twig",
    ),
    (
        Ecosystem::DotNet,
        "xUnit=xunit*;NUnit=nunit;Moq;Serilog=serilog*;Dapper;MediatR;Avalonia;\
         EF Core|Entity Framework Core=microsoft.entityframeworkcore*",
    ),
    (Ecosystem::Swift, "Vapor;Alamofire;GRDB=grdb*"),
    (
        Ecosystem::Elixir,
        "Phoenix;LiveView|Phoenix LiveView=phoenix_live_view;Ecto=ecto ecto_sql;Oban;Absinthe",
    ),
];

#[derive(Clone, Debug)]
pub(crate) struct Product {
    /// Its usual name.
    pub name: &'static str,
    /// The name that it was found under, in the letter case that people write.
    pub spelling: &'static str,
    pub is_everyday_word: bool,
    pub ecosystem: Ecosystem,
    /// In lower case. `*` stands for any text.
    pub dependencies: Vec<String>,
}

static BY_NAME: LazyLock<FxHashMap<String, Vec<Product>>> = LazyLock::new(|| {
    let mut by_name: FxHashMap<String, Vec<Product>> = FxHashMap::default();
    for (ecosystem, products) in TABLE {
        for entry in products.split(';') {
            let (names, dependencies) = entry.split_once('=').unwrap_or((entry, entry));
            for written in names.split('|') {
                let spelling = written.trim_end_matches('?');
                by_name
                    .entry(spelling.to_lowercase())
                    .or_default()
                    .push(Product {
                        name: names.split(['|', '?']).next().unwrap_or(spelling),
                        spelling,
                        is_everyday_word: spelling != written,
                        ecosystem,
                        dependencies: dependencies.split(' ').map(str::to_lowercase).collect(),
                    });
            }
        }
    }
    by_name
});

/// The first word of each name as it is spelled, to the most words that a name with it has.
static FIRST_WORDS: LazyLock<FxHashMap<&str, usize>> = LazyLock::new(|| {
    let mut first_words = FxHashMap::default();
    for product in BY_NAME.values().flatten() {
        let mut words = product.spelling.split(' ');
        let longest = first_words
            .entry(words.next().unwrap_or_default())
            .or_default();
        *longest = (1 + words.count()).max(*longest);
    }
    first_words
});

impl Product {
    /// How many words a name that starts with this one can have. For most words that is none.
    pub(crate) fn longest_name_from(word: &str) -> usize {
        FIRST_WORDS.get(word).copied().unwrap_or_default()
    }

    /// The products with this name in any letter case. Some exist in several ecosystems.
    pub(crate) fn named(name: &str) -> &'static [Self] {
        BY_NAME.get(&name.to_lowercase()).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn is(&self, dependency: &str) -> bool {
        let dependency = dependency.to_lowercase();
        self.dependencies
            .iter()
            .any(|pattern| fits(pattern, &dependency))
    }
}
