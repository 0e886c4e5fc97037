#include "ui/screens/scene.h"

void scene_renew(struct scene *scene)
{
    scene->profile->range = playback_range(&scene->playback);
    scene->history = (struct throttle){.renewed = scene->clock};
}

void scene_settle(struct scene *scene)
{
    struct interval before = scene->profile->range;
    scene_renew(scene);
    if (scene->profile->range.from != before.from || scene->profile->range.to < before.to ||
        scene->profile->range.to > before.to + 5 * SECOND)
        scene->diagnosis.known = false;
}

void *scene_kept(struct scene *scene, size_t size)
{
    void **kept = &scene->kept[scene->spot.screen];
    return *kept ? *kept : (*kept = array_zeroed(1, size));
}

struct spot scene_spot(const struct scene *scene, enum screen_id screen)
{
    return (struct spot){.screen = screen, .scope = scene->spot.scope};
}

void scene_offer(struct scene *scene, struct scope scope)
{
    const struct filter *rank = scope_find(&scope, DIMENSION_RANK);
    if (rank && rank->low == rank->high && arrlen(scene->catalog->steps) == 1) {
        int32_t process = catalog_peer(scene->catalog, 0, (int32_t)rank->low);
        if (process >= 0)
            scope.filters[rank - scope.filters] = FILTER_IS(DIMENSION_PROCESS, process);
    }
    if (scope.count > 0)

        scene->offer = (struct spot){scope_find(&scope, DIMENSION_THREAD)    ? SCREEN_CALLS
                                     : scope_find(&scope, DIMENSION_PROCESS) ? SCREEN_RANK
                                                                             : SCREEN_OVERVIEW,
                                     .scope = scope};
}

void scene_enter(struct scene *scene, struct spot spot)
{
    arrput(scene->trail, scene->spot);
    scene->spot = spot;
}
